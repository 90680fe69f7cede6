"""The mathematics, as pure functions of NumPy or JAX arrays. Nothing here knows a label."""
