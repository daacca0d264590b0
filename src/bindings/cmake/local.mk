# For C++ and CMake users. Neither tool is needed to install these.
pkginclude_HEADERS += include/wtime/chrono.hpp
dist_man_MANS += doc/man/wtime_chrono.3

cmakedir = $(libdir)/cmake/wtime
cmake_DATA = wtime-config.cmake wtime-config-version.cmake
EXTRA_DIST += src/cmake/wtime-config.cmake.in src/cmake/wtime-config-version.cmake.in \
	doc/languages.md
CLEANFILES += wtime-config.cmake wtime-config-version.cmake

wtime-config.cmake: src/cmake/wtime-config.cmake.in config.status
	$(AM_V_GEN)./config.status -q --file=$@:src/cmake/$@.in
wtime-config-version.cmake: src/cmake/wtime-config-version.cmake.in config.status
	$(AM_V_GEN)./config.status -q --file=$@:src/cmake/$@.in

# Automake leaves folders behind. These are ours alone.
uninstall-hook:
	rmdir '$(DESTDIR)$(cmakedir)' '$(DESTDIR)$(fmoddir)' '$(DESTDIR)$(pkgincludedir)' \
	    2>/dev/null || true
