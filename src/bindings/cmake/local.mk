# CMake is not needed to install these.
cmakedir = $(libdir)/cmake/wtime
cmake_DATA = wtime-config.cmake wtime-config-version.cmake
EXTRA_DIST += src/bindings/cmake/wtime-config.cmake.in \
	src/bindings/cmake/wtime-config-version.cmake.in
CLEANFILES += wtime-config.cmake wtime-config-version.cmake

wtime-config.cmake: src/bindings/cmake/wtime-config.cmake.in config.status
	$(AM_V_GEN)./config.status -q --file=$@:src/bindings/cmake/$@.in
wtime-config-version.cmake: src/bindings/cmake/wtime-config-version.cmake.in config.status
	$(AM_V_GEN)./config.status -q --file=$@:src/bindings/cmake/$@.in

# Automake leaves folders behind. These are ours alone.
uninstall-hook:
	rmdir '$(DESTDIR)$(cmakedir)' '$(DESTDIR)$(fmoddir)' '$(DESTDIR)$(pkgincludedir)' \
	    2>/dev/null || true
