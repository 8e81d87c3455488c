"""Spack recipe. docs/install.md says how to use it."""

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class SunmatrixCusparse(CMakePackage, CudaPackage):
    """GPU sparse matrices and batched linear solvers for SUNDIALS."""

    # Built from a checkout, with `spack dev-build` or `spack develop`.
    has_code = False

    license("BSD-3-Clause")

    version("0.1.0")

    variant("cuda", default=True, description="Build with CUDA")
    variant("openmp", default=True, description="Run the host back end on OpenMP threads")
    variant("static", default=False, description="Build a static library as well")
    variant("link_vendor", default=False, when="+cuda", description="Link cuSPARSE and cuSOLVER")
    variant("fortran", default=False, description="Build the Fortran module")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.24:", type="build")
    depends_on("cuda@12:", when="+cuda")
    depends_on("sundials@7.1:")
    depends_on("suite-sparse")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("SUNDIALS_ROOT", self.spec["sundials"].prefix),
            self.define("SUITESPARSE_ROOT", self.spec["suite-sparse"].prefix),
            self.define("SUNMATRIX_CUSPARSE_TESTS", self.run_tests),
            self.define("SUNMATRIX_CUSPARSE_EXAMPLES", self.run_tests),
            self.define("SUNMATRIX_CUSPARSE_BENCHMARKS", self.run_tests),
            self.define_from_variant("SUNMATRIX_CUSPARSE_CUDA", "cuda"),
            self.define_from_variant("SUNMATRIX_CUSPARSE_FORTRAN", "fortran"),
            self.define_from_variant("SUNMATRIX_CUSPARSE_OPENMP", "openmp"),
            self.define_from_variant("SUNMATRIX_CUSPARSE_STATIC", "static"),
            self.define_from_variant("SUNMATRIX_CUSPARSE_LINK_VENDOR", "link_vendor"),
        ]
        if self.spec.satisfies("~cuda"):
            return arguments
        architectures = self.spec.variants["cuda_arch"].value
        if "none" not in architectures:
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", list(architectures)))
        return arguments
