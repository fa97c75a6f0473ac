# Builds the examples into $(OUT), as a user would: optimized, with debug information.
OUT ?= ../build/examples
CXXFLAGS ?= -O2 -g
FFLAGS ?= -O2 -g
EIGEN ?= /usr/include/eigen3
ifeq ($(origin FC),default)
FC = gfortran
endif

.PHONY: all hydro transport block_solver assembly
all: hydro transport block_solver assembly
hydro transport block_solver assembly: %: $(OUT)/%

$(OUT):
	mkdir -p $@

$(OUT)/hydro: hydro/hydro.cpp | $(OUT)
	$(CXX) -std=c++17 $(CXXFLAGS) -fopenmp $< -o $@

$(OUT)/transport: transport/transport.cpp transport/include/forall.h | $(OUT)
	$(CXX) -std=c++17 $(CXXFLAGS) -Itransport/include $< -o $@

$(OUT)/block_solver: block_solver/block_solver.f90 | $(OUT)
	$(FC) $(FFLAGS) -J$(OUT) $< -o $@

$(OUT)/libstiffness.so: assembly/stiffness.cpp assembly/stiffness.h | $(OUT)
	$(CXX) -std=c++17 $(CXXFLAGS) -DNDEBUG -isystem $(EIGEN) -fPIC -shared $< -o $@

$(OUT)/assembly: assembly/assembly.cpp assembly/stiffness.h $(OUT)/libstiffness.so
	$(CXX) -std=c++17 $(CXXFLAGS) $< -L$(OUT) -lstiffness -Wl,-rpath,'$$ORIGIN' -o $@
