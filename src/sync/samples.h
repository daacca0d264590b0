/* What a child keeps of its ping-pongs with its parent: a fixed amount, however many there are. */
#ifndef WTIME_SAMPLES_INCLUDED
#define WTIME_SAMPLES_INCLUDED

#include <wtime.h>

/* A burst is a run of ping-pongs on one link. It is evaluated in groups of GROUP_PINGS. */
enum { MAX_BURSTS = 64, GROUP_PINGS = 16 };

/* Crystals are made to within 100 ppm. A drift less certain than that is worse than none. */
#define USEFUL_DRIFT_ERROR 100e-6

/* In ns from the first ping-pong's time and offset, so that a double holds it exactly. */
struct point {
    double time, offset;
};

struct line {
    double offset, drift;
};

/* No message arrives before it was sent, so the true offset passed between these two points. Their
 * distance, the *width*, is about one round trip. */
struct limits {
    struct point upper, lower;
};

struct burst {
    struct limits limits;  /* the tightest of its ping-pongs' */
    struct point midpoint; /* the mean over its good groups */
    double width, groups;  /* their mean width, and their number */
    double began, ended;
    int64_t pings;
};

struct samples {
    wtime_instant first_time;
    wtime_span first_offset;
    double trend;        /* a rough drift, by which to compare the ping-pongs of one burst */
    struct limits group; /* the tightest of the last few ping-pongs */
    int count;           /* of finished bursts */
    struct burst bursts[MAX_BURSTS];
};

/* How far the true drift can be above and below a line's. */
struct drift_limits {
    double above, below;
};

/* The parent's clock read `answer_ns` at some moment between the child's other two readings. */
void wtimep_samples_add(struct samples *samples, int64_t sent_ns, int64_t answer_ns,
                        int64_t received_ns);
void wtimep_samples_end_burst(struct samples *samples);

/* `step_ns` is the coarser of the two clocks' resolutions. */
struct drift_limits wtimep_samples_drift_limits(const struct samples *samples, struct line line,
                                                double step_ns);

static inline double above(struct line line, struct point point)
{
    return point.offset - line.offset - line.drift * point.time;
}

#endif
