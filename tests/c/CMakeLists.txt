# The library for the host, brought in as a user would.
cmake_minimum_required(VERSION 3.19)
project(feedline-host-tests LANGUAGES C)
add_subdirectory(../../core/c feedline)
