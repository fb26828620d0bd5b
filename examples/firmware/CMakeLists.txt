cmake_minimum_required(VERSION 3.18)
project(pump LANGUAGES C)

set(CUTPLANE_SOURCE "${PROJECT_SOURCE_DIR}/../.." CACHE PATH "Where cutplane is")
add_subdirectory("${CUTPLANE_SOURCE}" cutplane)

add_executable(pump main.c startup.c)
add_executable(depth depth.c startup.c)
foreach(program pump depth)
  target_compile_options(${program} PRIVATE -Os -Wall -Wextra)
  target_link_libraries(${program} PRIVATE cutplane::cutplane)
  target_link_options(${program} PRIVATE
    -nostartfiles --specs=nano.specs -T "${PROJECT_SOURCE_DIR}/board.ld" LINKER:--gc-sections,-z,noexecstack)
endforeach()
