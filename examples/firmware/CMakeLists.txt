cmake_minimum_required(VERSION 3.18)
project(pump LANGUAGES C)

set(CUTPLANE_SOURCE "${PROJECT_SOURCE_DIR}/../.." CACHE PATH "Where cutplane is")
add_subdirectory("${CUTPLANE_SOURCE}" cutplane)

add_executable(pump main.c startup.c)
target_compile_options(pump PRIVATE -Os -Wall -Wextra)
target_link_libraries(pump PRIVATE cutplane::cutplane)
target_link_options(pump PRIVATE
  -nostartfiles --specs=nano.specs -T "${PROJECT_SOURCE_DIR}/board.ld" LINKER:--gc-sections,-z,noexecstack)
