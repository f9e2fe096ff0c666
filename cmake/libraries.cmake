find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)

# use_library(NAME MODULE TITLE) finds the target PkgConfig::NAME, and lists it for --version.
macro(use_library name module title)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${module})
  list(APPEND library_versions "${title} ${${name}_VERSION}")
endmacro()

use_library(archive libarchive libarchive)
use_library(crypto libcrypto OpenSSL)
use_library(curl libcurl>=7.80 libcurl)
use_library(isal libisal ISA-L)
use_library(jansson jansson Jansson)
use_library(odbc odbc unixODBC)
use_library(pcre2 libpcre2-8 PCRE2)
use_library(sqlite sqlite3>=3.37 SQLite)
use_library(utf8proc libutf8proc utf8proc)
use_library(xxhash libxxhash>=0.8 xxHash)
use_library(yaml yaml-0.1 libyaml)
use_library(zlib zlib zlib)
use_library(zstd libzstd>=1.5.4 zstd)

# libcsv has no pkg-config file.
find_file(CSV_HEADER csv.h REQUIRED)
file(STRINGS ${CSV_HEADER} csv_defines REGEX "#define CSV_(MAJOR|MINOR|RELEASE) ")
string(REGEX MATCHALL "[0-9]+" csv_numbers "${csv_defines}")
list(JOIN csv_numbers . csv_version)
list(APPEND library_versions "libcsv ${csv_version}")
find_library(CSV_LIBRARY csv REQUIRED)
add_library(csv_library INTERFACE)
target_link_libraries(csv_library INTERFACE ${CSV_LIBRARY})

# zstd allows its sequence API only with static linking. Its symbols stay hidden from libarchive's own libzstd.
find_library(ZSTD_ARCHIVE libzstd.a HINTS ${zstd_LIBRARY_DIRS} REQUIRED)
add_library(zstd_static INTERFACE)
target_include_directories(zstd_static INTERFACE ${zstd_INCLUDE_DIRS})
target_link_libraries(zstd_static INTERFACE ${ZSTD_ARCHIVE})
target_link_options(zstd_static INTERFACE -Wl,--exclude-libs,libzstd.a)
