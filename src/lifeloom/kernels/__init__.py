"""Circuit -> LLVM IR -> machine code. Engines call a kernel by its address, blind to the rule."""
