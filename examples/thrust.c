/* Shares a force and a torque among the eight thrusters of an underwater vehicle, one of which fails on the way.
 *
 * The thrusts are the least that deliver all six demands. When no thrusts can, the vehicle comes as near as its
 * limits allow. Roll and pitch are hard rows, so it stays level and gives up speed instead.
 */
#include <math.h>
#include <stdio.h>

#include "cutplane.h"

enum { SURGE, SWAY, HEAVE, ROLL, PITCH, YAW, AXES };
enum { THRUSTERS = 8, FAILING = 4 };

/* In metres from the centre of mass: forward, to the right and down. Four lie flat at the corners, and four stand. */
static const struct {
    float position[3], direction[3];
} thrusters[THRUSTERS] = {
    {{0.16f, 0.11f, 0.04f}, {0.8f, -0.6f, 0}}, {{0.16f, -0.11f, 0.04f}, {0.8f, 0.6f, 0}},
    {{-0.16f, 0.11f, 0.04f}, {0.8f, 0.6f, 0}}, {{-0.16f, -0.11f, 0.04f}, {0.8f, -0.6f, 0}},
    {{0.12f, 0.22f, 0}, {0, 0, 1}},            {{0.12f, -0.22f, 0}, {0, 0, 1}},
    {{-0.12f, 0.22f, 0}, {0, 0, 1}},           {{-0.12f, -0.22f, 0}, {0, 0, 1}},
};

/* A newton metre of yaw counts as much as five newtons of force. */
static const float row_weights[AXES] = {1e4f, 1e4f, 1e4f, INFINITY, INFINITY, 25e4f};

/* In newtons and newton metres. */
static const struct {
    const char *name;
    float demands[AXES];
    int fails, is_in_reach;
} ticks[] = {
    {"cruise", {60, 0, 0, 0, 0, 0}, 0, 1},       {"dive and turn", {60, 0, 110, 0, 0, 4}, 0, 1},
    {"sprint", {250, 0, 0, 0, 0, 4}, 0, 0},      {"dive with seven", {60, 0, 60, 0, 0, 0}, 1, 1},
    {"dive harder", {60, 0, 150, 0, 0, 0}, 1, 0},
};

static float effect[AXES][THRUSTERS], least[THRUSTERS], most[THRUSTERS];

/* A newton of thrust gives its direction as a force, and position x direction as a torque. */
static void describe_vehicle(void) {
    for (int i = 0; i < THRUSTERS; i++) {
        const float *position = thrusters[i].position, *direction = thrusters[i].direction;
        for (int axis = 0; axis < 3; axis++) {
            const int next = (axis + 1) % 3, last = (axis + 2) % 3;
            effect[SURGE + axis][i] = direction[axis];
            effect[ROLL + axis][i] = position[next] * direction[last] - position[last] * direction[next];
        }
        least[i] = -40, most[i] = 50;
    }
}

int main(void) {
    static uint8_t memory[CUTPLANE_ALLOCATION_BYTES(AXES, THRUSTERS, float)];
    cutplane_allocation_spec spec = CUTPLANE_ALLOCATION_SPEC_INIT;
    spec.rows = AXES, spec.entries = THRUSTERS;
    cutplane_allocation_f32 *allocation;
    cutplane_error error;
    if (cutplane_allocation_init_f32(&allocation, &spec, memory, sizeof memory, &error)) return puts(error.message), 1;

    describe_vehicle();
    cutplane_allocation_problem_f32 problem = CUTPLANE_ALLOCATION_PROBLEM_INIT;
    problem.coefficients = (const float *)effect, problem.coefficients_length = AXES * THRUSTERS;
    problem.row_weights = (cutplane_values_f32){row_weights, AXES};
    problem.lower = (cutplane_values_f32){least, THRUSTERS};
    problem.upper = (cutplane_values_f32){most, THRUSTERS};

    /* This bounds the time of a tick. Each solve starts from the last, so it seldom takes more than a few steps. */
    cutplane_budget budget = CUTPLANE_BUDGET_INIT;
    budget.iterations = 20;
    cutplane_report report = CUTPLANE_REPORT_INIT;
    int is_right = 1;

    for (size_t tick = 0; tick < sizeof ticks / sizeof *ticks; tick++) {
        const float *demands = ticks[tick].demands;
        float thrust[THRUSTERS], achieved[AXES], miss = 0;
        if (ticks[tick].fails) least[FAILING] = most[FAILING] = 0;
        if (cutplane_allocation_solve_f32(allocation, &problem, demands, AXES, &budget, thrust, THRUSTERS, &report, &error) ||
            cutplane_allocation_achieved_f32(allocation, achieved, AXES, &error))
            return puts(error.message), 1;

        printf("%s: %s at step %d\n  demanded", ticks[tick].name, cutplane_status_name(report.status), (int)report.iterations);
        for (int axis = 0; axis < AXES; axis++) printf(" %6.1f", demands[axis]);
        printf("\n  achieved");
        for (int axis = 0; axis < AXES; axis++) printf(" %6.1f", achieved[axis]);
        printf("\n  thrusts ");
        for (int i = 0; i < THRUSTERS; i++) printf(" %6.1f", thrust[i]);
        putchar('\n');

        for (int axis = 0; axis < AXES; axis++) miss += fabsf(achieved[axis] - demands[axis]);
        is_right &= report.status == CUTPLANE_OPTIMAL && (miss < 0.1f) == ticks[tick].is_in_reach;
        is_right &= fabsf(achieved[ROLL]) < 1e-3f && fabsf(achieved[PITCH]) < 1e-3f;
    }
    return !is_right;
}
