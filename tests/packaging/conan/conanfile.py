"""`conan create` builds and runs the consumer against the package that it has made."""

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, cmake_layout


class Consumer(ConanFile):
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeDeps", "CMakeToolchain"

    def requirements(self):
        self.requires(self.tested_reference_str)

    def layout(self):
        cmake_layout(self, src_folder="../consumer")

    def build(self):
        cmake = CMake(self)
        cmake.configure(variables={"WAY": "conan", "WITH_ENGINES": "ON", "VICINITY_OPTIMIZE_ENGINES": "OFF"})
        cmake.build()

    def test(self):
        if can_run(self):
            CMake(self).ctest(cli_args=["--no-tests=error"])
