if PRELOAD
lib_LTLIBRARIES += libwtime-preload.la
pkgconfig_DATA += wtime-preload.pc
endif
libwtime_preload_la_SOURCES = src/preload/preload.c src/preload/confirm.h src/preload/spellings.h
libwtime_preload_la_LIBADD = libwtime.la
# No version script: these symbols must match the MPI library's, whatever versions it gives them.
libwtime_preload_la_LDFLAGS = $(library_ldflags) -Wl,-rpath,'$$ORIGIN'
