# Makes ARCHIVE from the one object in RAW that is ours. The rest of cargo's archive would replace
# the program's own memcpy and sqrtf, and clash with other Rust archives.
if(NOT "${RAW}" IS_NEWER_THAN "${ARCHIVE}")
  return()
endif()

set(folder "${ARCHIVE}.objects")
file(REMOVE_RECURSE "${folder}" "${ARCHIVE}")
file(ARCHIVE_EXTRACT INPUT "${RAW}" DESTINATION "${folder}" PATTERNS "cutplane-*.o")
file(GLOB objects "${folder}/*.o")
execute_process(COMMAND "${AR}" rcs "${ARCHIVE}" ${objects} RESULT_VARIABLE failed)
file(REMOVE_RECURSE "${folder}")
if(failed OR NOT objects)
  message(FATAL_ERROR "could not repack ${RAW}")
endif()
