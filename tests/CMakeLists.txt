find_package(Catch2 2 REQUIRED)

poly8_library(test_support support USES commands)

# Each folder under unit/ is one Catch2 program, named unit_FOLDER.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  add_executable(unit_${folder} ${sources})
  target_link_libraries(unit_${folder} PRIVATE test_support Catch2::Catch2WithMain)
  # Assertion macros are slow to optimize, and the time goes into the code under test.
  target_compile_options(unit_${folder} PRIVATE -O0)
  add_test(NAME unit_${folder} COMMAND unit_${folder})
endforeach()

add_executable(run_batch batch/run_batch.cpp batch/mega_drive.cpp)
target_link_libraries(run_batch PRIVATE pipeline)

# Each system/FOLDER/test_NAME.py is the test FOLDER/test_NAME. It drives the built binary, whose path is in $POLY8.
find_package(Python3 REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/system system/*/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(REMOVE_EXTENSION script OUTPUT_VARIABLE name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${script}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/system)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT POLY8=$<TARGET_FILE:poly8>)
endforeach()
