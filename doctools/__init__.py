"""The parts of the manual that come from the code: two references, and the examples' output."""
