# `cmake --install` and CPack: the binary, which holds its library, with a man page, shell completions and the manual.
include(GNUInstallDirs)

set(packaging ${CMAKE_CURRENT_LIST_DIR}/packaging)
set(man_page ${PROJECT_BINARY_DIR}/poly8.1)
add_custom_command(OUTPUT ${man_page} DEPENDS poly8 ${packaging}/man_page.cmake ${packaging}/poly8.1.in VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPOLY8=$<TARGET_FILE:poly8> -DVERSION=${PROJECT_VERSION} -DOUTPUT=${man_page}
          -P ${packaging}/man_page.cmake)
add_custom_target(man_page ALL DEPENDS ${man_page})

install(TARGETS poly8)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${packaging}/poly8.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME poly8)
install(FILES ${packaging}/poly8.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _poly8)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md
  DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

# The notices of the libraries that the binary has built in come from the packages that it was built with.
install(FILES ${packaging}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
foreach(package libantlr4-runtime-dev libcli11-dev libfmt-dev libspdlog-dev nlohmann-json3-dev libpugixml-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright.${package} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Cross compiler for Prog8 with generics, for 6502 and 68000 machines")
set(CPACK_PACKAGE_DESCRIPTION "poly8 builds programs and ROMs with no other tool, and tests them on its own VM.")
# Debian's tools need an address here. The project has none, and the domain .invalid is reserved for saying so.
set(POLY8_MAINTAINER "The poly8 project <no-address@poly8.invalid>" CACHE STRING "The Debian package's maintainer")
set(CPACK_DEBIAN_PACKAGE_MAINTAINER ${POLY8_MAINTAINER})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mame, qemu-system-misc")
include(CPack)
