EXTRA_DIST += src/counter/aarch64.h src/counter/ia64.h src/counter/ppc64.h src/counter/riscv64.h \
	src/counter/x86.h src/counter/kernel.h src/counter/kernel_linux.h src/counter/kernel_windows.h
