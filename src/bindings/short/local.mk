# These are no libtool libraries, since they are needed under --disable-static too.
lib_LIBRARIES += libwtime-short.a libwtime-f77.a libwtime-nas.a
pkgconfig_DATA += wtime-f77.pc wtime-nas.pc

libwtime_short_a_SOURCES = src/bindings/short/short.h src/bindings/short/wtime.c \
	src/bindings/short/wtick.c src/bindings/short/wtime_cxx.c src/bindings/short/wtick_cxx.c \
	src/bindings/short/wtick_fortran.c
libwtime_short_a_CFLAGS = $(AM_CFLAGS) -fPIC

libwtime_f77_a_SOURCES = src/bindings/short/wtime_f77.c
libwtime_f77_a_CFLAGS = $(libwtime_short_a_CFLAGS)

libwtime_nas_a_SOURCES = src/bindings/short/wtime_nas.c src/bindings/short/wtime_nas_plain.c
libwtime_nas_a_CFLAGS = $(libwtime_short_a_CFLAGS)
