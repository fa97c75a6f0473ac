# Benchmarks that need a compiled driver. The rest are scripts beside this file.
