"""The built-in dialects, one module each: `from stratagem.dialects import arith`."""
