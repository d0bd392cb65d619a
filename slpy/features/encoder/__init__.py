"""Frozen pretrained encoders. Tasks use `encoding.py`, which imports PyTorch only to run one."""
