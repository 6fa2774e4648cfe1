# Prints what Prog8 files declare, for library_index.py. It is no part of the product.
find_package(nlohmann_json 3 REQUIRED)
add_executable(list_declarations list_declarations.cpp)
target_link_libraries(list_declarations PRIVATE syntax nlohmann_json::nlohmann_json)
