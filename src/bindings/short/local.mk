# This is no libtool library, since it is needed under --disable-static too.
lib_LIBRARIES += libwtime-short.a
libwtime_short_a_SOURCES = src/bindings/short/short.h src/bindings/short/wtime.c \
	src/bindings/short/wtick.c src/bindings/short/wtime_fortran.c \
	src/bindings/short/wtick_fortran.c
libwtime_short_a_CFLAGS = $(AM_CFLAGS) -fPIC
