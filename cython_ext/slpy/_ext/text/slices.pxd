from libc.stdint cimport int64_t

# Slice i is `data[starts[i]:ends[i]]`. slpy.io.slices keeps every slice inside its data.
ctypedef const int64_t[:] Positions
