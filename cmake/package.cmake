# The Debian package, which `cpack` makes in the build folder.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The loadsmith authors <authors@loadsmith.invalid>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "writer of loader files for data migrations")
set(CPACK_PACKAGE_DESCRIPTION [[
loadsmith reads delimited files, mainframe extracts and databases on every
core, and writes the partitioned, compressed files that a target system's
loader takes. It keeps legacy-to-new keys stable from run to run, writes only
the changes on a rerun, and plans the load from measured times.]])
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_policy.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps sees only what is linked, not what is loaded later. Only options of `send` need gpg or certificates.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13, libcurl4 (>= 7.80)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, gnupg, zstd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, odbc-mariadb, odbc-postgresql")

include(CPack)
