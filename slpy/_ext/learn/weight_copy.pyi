from slpy._ext.learn.step_log import StepLog

class WeightCopy:
    damping: float
    def link(self, log: StepLog, shared: range) -> None: ...
