// cutplane for C++17: a thin layer over cutplane.h, which says what each call does.
// It throws nothing and allocates nothing. Licensed under MIT or Apache-2.0.
//
//     static cutplane::StaticGrid<160, 120, 8, float> grid;
//     cutplane::GridSpec spec;
//     spec.weight = 1.5;
//     if (auto error = grid.init(spec)) fail(error.message);
//
//     for (;;) {
//         if (auto error = grid.set_costs(costs)) fail(error.message);   // a cv::Mat, Eigen or plain array
//         cutplane::Report report = grid.solve(labels, {}, cutplane::until(deadline));
//     }
//
// Each solver comes twice: Grid works in memory that you give it, and StaticGrid holds its own.
// Neither can be copied or moved. get() gives the C handle, for any call that is not wrapped.
#ifndef CUTPLANE_HPP
#define CUTPLANE_HPP

#include "cutplane/allocation.hpp"
#include "cutplane/assign.hpp"
#include "cutplane/bundle.hpp"
#include "cutplane/chain.hpp"
#include "cutplane/graph.hpp"
#include "cutplane/grid.hpp"
#include "cutplane/grid_stream.hpp"
#include "cutplane/project.hpp"
#include "cutplane/stereo.hpp"

#endif
