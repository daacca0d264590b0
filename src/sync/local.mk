core_sources += src/sync/model.c src/sync/model.h src/sync/samples.c src/sync/samples.h \
	src/sync/fit.c src/sync/filter.c src/sync/estimate.c \
	src/sync/estimate.h src/sync/tree.h src/sync/transport.c src/sync/transport.h \
	src/sync/link.c src/sync/link.h src/sync/measure.c \
	src/sync/message.c src/sync/message.h \
	src/sync/schedule.c src/sync/schedule.h src/sync/resync.c src/sync/resync.h \
	src/sync/course.c src/sync/course.h src/sync/mapped.c src/sync/mapped.h \
	src/sync/history.c src/sync/history.h
