from slpy._ext.learn.step_log import StepLog

class WeightCopy:
    log: StepLog | None
    damping: float
