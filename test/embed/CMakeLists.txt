# A host with wtime.c and wtime.h beside its own source.
cmake_minimum_required(VERSION 3.13)
project(acme C)

add_library(acme SHARED acme.c wtime.c)
target_compile_definitions(acme PRIVATE WTIME_WITH_PREFIX=acme_)

add_executable(user user.c)
target_link_libraries(user acme)
