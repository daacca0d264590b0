/* Where a late rank's extra work is.
 *
 * A wait goes to the computing that the late rank was doing at that instant, which is the last
 * before its start. But the rank may have fallen behind earlier. So if the other ranks compute
 * nearly as long before that site, the blame moves to the site where the rank is furthest behind.
 */
#include "private_config.h"

#include <math.h>

#include "record/instants.h"
#include "totals.h"

enum { STANDARD_ERRORS = 3 }; /* by which an excess has to be more than the noise of sampling */

static struct site_sums *site_of(struct totals *totals, const struct cause_sums *cause)
{
    return totals_at(totals, &totals->sites, cause->keyed.subkey, 0, 0);
}

/* How much longer the rank computed before the site than the mean of the others that have it. */
static double excess_ns(struct totals *totals, const struct cause_sums *cause)
{
    const struct site_sums *site = site_of(totals, cause);

    return cause->computing_ns -
           (site->computing_ns - cause->computing_ns) / fmax(site->ranks - 1, 1);
}

/* Whether the excess at `work` can account for half of that waiting, if it holds up all others. */
static bool explains(struct totals *totals, const struct cause_sums *work, double caused_ns)
{
    return excess_ns(totals, work) * (totals->findings->present_ranks - 1) >= caused_ns / 2;
}

void wtimep_find_extra_work(struct totals *totals)
{
    const double sample_ns = (double)stratum_ns(totals->plan.level);

    EACH_VALUE (struct cause_sums, work, totals->causes_by_site) {
        struct rank_sums *rank = &totals->ranks[work->keyed.key];

        if (rank->late &&
            excess_ns(totals, work) > STANDARD_ERRORS * sqrt(sample_ns * work->computing_ns) &&
            (!rank->extra_work || excess_ns(totals, work) > excess_ns(totals, rank->extra_work)))
            rank->extra_work = work;
    }
    EACH_VALUE (struct cause_sums, cause, totals->causes_by_site) {
        struct cause_sums *work = totals->ranks[cause->keyed.key].extra_work;
        const double ns = cause->caused_ns;

        if (work && !explains(totals, cause, ns) && explains(totals, work, ns)) {
            work->caused_ns += ns;
            cause->caused_ns = 0;
        }
    }
    EACH_VALUE (struct cause_sums, cause, totals->causes_by_site)
        add_ns(&site_of(totals, cause)->finding.caused_ns, whole_ns(cause->caused_ns));
}
