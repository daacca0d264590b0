EXTRA_DIST += src/bindings/openmpi/wtime.c src/bindings/openmpi/wtick.c
