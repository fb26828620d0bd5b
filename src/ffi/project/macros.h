
#define CUTPLANE_PROJECT_OPTIONS_INIT {sizeof(cutplane_project_options), 0, 32, 0.0}
#define CUTPLANE_PROJECT_RESULT_INIT {sizeof(cutplane_project_result), 0, 0, 0.0}
#define CUTPLANE_PROJECT_PROBLEM_F32_INIT \
    {sizeof(cutplane_project_problem_f32), {NULL, 0}, {NULL, 0}, {NULL, 0}, {NULL, 0}, 0.0f, 0.0f}
#define CUTPLANE_PROJECT_PROBLEM_F64_INIT \
    {sizeof(cutplane_project_problem_f64), {NULL, 0}, {NULL, 0}, {NULL, 0}, {NULL, 0}, 0.0, 0.0}
