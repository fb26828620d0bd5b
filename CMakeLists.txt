cmake_minimum_required(VERSION 3.18)
project(cutplane LANGUAGES C)

option(CUTPLANE_STD "Build with Rust's standard library, which adds threads" OFF)
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(CUTPLANE_EXAMPLES "Build the C examples" ${is_top_level})
find_program(CUTPLANE_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

if(CUTPLANE_STD)
  set(features capi,std)
else()
  set(features capi,panic-handler)
endif()

set(cargo_folder "${PROJECT_BINARY_DIR}/cargo")
set(archive "${PROJECT_BINARY_DIR}/libcutplane.a")

# Cargo knows what is out of date, so this always runs.
add_custom_target(cutplane_archive ALL
  COMMAND "${CUTPLANE_CARGO}" rustc --locked --lib --crate-type staticlib --profile capi
          --no-default-features --features ${features} --target-dir "${cargo_folder}"
  COMMAND "${CMAKE_COMMAND}" "-DRAW=${cargo_folder}/capi/libcutplane.a" "-DARCHIVE=${archive}"
          "-DAR=${CMAKE_AR}" -P "${PROJECT_SOURCE_DIR}/.cmake/repack.cmake"
  BYPRODUCTS "${archive}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

add_library(cutplane::cutplane STATIC IMPORTED GLOBAL)
add_dependencies(cutplane::cutplane cutplane_archive)
set_target_properties(cutplane::cutplane PROPERTIES
  IMPORTED_LOCATION "${archive}"
  INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
if(CUTPLANE_STD)
  find_package(Threads REQUIRED)
  target_link_libraries(cutplane::cutplane INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
endif()

if(CUTPLANE_EXAMPLES)
  file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/*.c")
  foreach(example IN LISTS examples)
    get_filename_component(name "${example}" NAME_WE)
    add_executable(${name} "${example}")
    target_link_libraries(${name} PRIVATE cutplane::cutplane m)
  endforeach()
endif()
