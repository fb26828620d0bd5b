// Smooths away one odd cell. It prints nothing, so as firmware it must link with no heap.
#include <cutplane.hpp>

int main() {
    static cutplane::StaticGrid<3, 1, 2> grid;
    const uint8_t costs[] = {0, 9, 1, 0, 0, 9};
    uint16_t labels[3];
    if (grid.init() || grid.set_costs(costs)) return 1;
    const cutplane::Report report = grid.solve(labels);
    return !(report.status == CUTPLANE_OPTIMAL && report.objective == 1 && labels[1] == 0);
}
