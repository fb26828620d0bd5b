/* Places beacons so that every room is covered, at the least cost. A Lagrangian relaxation of the rooms' rows
 * gives a bound, primal recovery gives the LP's fractional solution, and rounding that gives a placement. */
#include <math.h>
#include <stdio.h>

#include "cutplane.h"

enum { ROOMS = 7, SITES = 9, CAPACITY = 12 };

static const double costs[SITES] = {3, 3.2, 3.4, 4, 4.1, 2.5, 2.2, 6.5, 5};
/* Bit r says that the site covers room r. */
static const unsigned reaches[SITES] = {0x03, 0x06, 0x05, 0x38, 0x68, 0x50, 0x10, 0x0f, 0x61};
static uint8_t memory[CUTPLANE_BUNDLE_PAYLOAD_BYTES(ROOMS, CAPACITY, SITES, double)];

/* Given a price for each room, a site is chosen if its rooms pay for it. The solver minimises, so the value is
 * minus the bound. The subgradient is each room's cover less 1, and the choice follows it as the payload. */
static int32_t relax(void *context, const double *prices, size_t rooms, double *value, double *reply) {
    (void)context;
    *value = 0;
    for (size_t room = 0; room < rooms; room++) *value -= prices[room], reply[room] = -1;
    for (int site = 0; site < SITES; site++) {
        double profit = -costs[site];
        for (size_t room = 0; room < rooms; room++) profit += (reaches[site] >> room & 1) * prices[room];
        if (profit <= 0) continue;
        *value += profit, reply[rooms + site] = 1;
        for (size_t room = 0; room < rooms; room++) reply[room] += reaches[site] >> room & 1;
    }
    return CUTPLANE_REPLY_VALUE;
}

/* Takes the largest share that covers a new room, until every room is covered. Returns the cost. */
static double round_up(const double *shares) {
    double cost = 0;
    for (unsigned open = (1u << ROOMS) - 1; open;) {
        int best = -1;
        for (int site = 0; site < SITES; site++)
            if ((reaches[site] & open) && (best < 0 || shares[site] > shares[best])) best = site;
        printf("site %d, whose share is %.2f\n", best, shares[best]);
        open &= ~reaches[best], cost += costs[best];
    }
    return cost;
}

int main(void) {
    double lower[ROOMS], upper[ROOMS], shares[SITES], slack[ROOMS];
    for (int room = 0; room < ROOMS; room++) lower[room] = 0, upper[room] = INFINITY;
    cutplane_bundle_spec_f64 spec = CUTPLANE_BUNDLE_SPEC_INIT;
    spec.dimension = ROOMS;
    spec.capacity = CAPACITY;
    spec.payload = SITES;
    spec.domain = CUTPLANE_DOMAIN_BOX;
    spec.lower = lower;
    spec.upper = upper;
    cutplane_oracle_f64 oracle = CUTPLANE_ORACLE_INIT;
    oracle.evaluate = relax;

    cutplane_bundle_f64 *bundle;
    cutplane_error error;
    cutplane_report report = CUTPLANE_REPORT_INIT;
    if (cutplane_bundle_init_proximal_f64(&bundle, &spec, memory, sizeof memory, &error) ||
        cutplane_bundle_solve_f64(bundle, &oracle, NULL, NULL, 0, &report, &error) ||
        cutplane_bundle_recover_f64(bundle, shares, SITES, slack, ROOMS, &error)) {
        fprintf(stderr, "cutplane: %s\n", error.message);
        return 1;
    }

    double bound = -report.objective, fractional = 0, shortfall = 0, cost = round_up(shares);
    for (int site = 0; site < SITES; site++) fractional += costs[site] * shares[site];
    for (int room = 0; room < ROOMS; room++) shortfall = fmax(shortfall, -slack[room]);
    printf("%s: cost %.2f, bound %.3f; the shares cost %.3f, and miss a row by at most %.0e\n",
           cutplane_status_name(report.status), cost, bound, fractional, shortfall);
    return !(report.status == CUTPLANE_CONVERGED && fabs(fractional - bound) < 1e-3 && shortfall < 1e-3 && bound <= cost);
}
