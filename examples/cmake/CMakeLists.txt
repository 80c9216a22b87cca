# CXX=polly-clang++ FC=polly-flang cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build

cmake_minimum_required(VERSION 3.24)
project(product LANGUAGES CXX Fortran)

add_compile_options(-march=native)

add_executable(product_cpp main.cpp multiply.cpp)
target_compile_features(product_cpp PRIVATE cxx_std_20)

add_executable(product_fortran main.f90 multiply.f90)
# CMake before 3.28 gives flang no optimization level. Where flang may fuse a multiplication with
# an addition, the last bits depend on the order of the loops.
target_compile_options(product_fortran PRIVATE $<$<CONFIG:Release>:-O3> -ffp-contract=off)
