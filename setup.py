"""Builds the package for pip. colcon ignores this file; both use CMakeLists.txt to generate the messages."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from setuptools import Distribution, find_packages, setup
from setuptools.command.install import install

NAME = "drlis_tracker_ros"
ROOT = Path(__file__).resolve().parent
MANIFEST = ElementTree.parse(ROOT / "package.xml")

# The ROS wheels are build requirements where they exist (see pyproject.toml). Elsewhere pip gives the library and the
# offline commands, and the node comes from colcon.
AMENT = importlib.util.find_spec("ament_package")


def build_ros_files(prefix: Path, build: Path) -> None:
    """Runs CMake against the ROS wheels, and installs the messages, launch files and executables in `prefix`."""
    assert AMENT and AMENT.origin
    site_packages = Path(AMENT.origin).parents[1]
    ros = site_packages.parents[2]
    libraries = [ros / "lib", *site_packages.glob("ros_*.libs")]
    environment = os.environ | {
        "AMENT_PREFIX_PATH": str(ros),
        "CMAKE_PREFIX_PATH": str(ros),
        "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries)),
    }
    settings = {
        "DRLIS_WHEEL": "ON",
        "BUILD_TESTING": "OFF",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_PREFIX": prefix,
        "CMAKE_INSTALL_LIBDIR": "lib",
        "PYTHON_INSTALL_DIR": "python",
        "Python3_EXECUTABLE": sys.executable,
    }
    for arguments in (
        ["-S", ROOT, "-B", build, "-Wno-dev", *(f"-D{name}={value}" for name, value in settings.items())],
        ["--build", build, "--parallel", str(os.cpu_count() or 1)],
        ["--install", build, "--strip"],
    ):
        subprocess.run(["cmake", *arguments], env=environment, check=True)


class InstallRosFiles(install):
    """Puts the generated messages in the Python package, and the rest in the environment, as in a ROS prefix."""

    def run(self) -> None:
        super().run()
        with TemporaryDirectory() as folder:
            prefix = Path(folder, "install")
            build_ros_files(prefix, Path(folder, "build"))
            generated = prefix / "python" / NAME
            (generated / "__init__.py").unlink()
            package = Path(self.install_lib, NAME)
            shutil.copytree(generated, package, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.c", "__pycache__"))
            shutil.rmtree(prefix / "python")
            # This index entry holds the path of the temporary build environment, so it must not be shipped.
            shutil.rmtree(prefix / "share/ament_index/resource_index/parent_prefix_path")
            shutil.copytree(prefix, self.install_data, dirs_exist_ok=True)


class RosDistribution(Distribution):
    """Marks the wheel as specific to one platform and Python when it holds the compiled messages."""

    def has_ext_modules(self) -> bool:
        return AMENT is not None


GPU_REQUIREMENTS = ["torch>=2.3", "safetensors>=0.4"]

setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0; the weights have their own notice",
    license_files=["LICENSE", f"{NAME}/weights/NOTICE"],
    python_requires=">=3.10",
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={
        NAME: ["py.typed", "evaluation/*.jinja", "web/page/*", "weights/NOTICE", "weights/*.json", "weights/*/*"]
    },
    include_package_data=False,
    install_requires=[
        "jinja2>=3.0",
        "lz4",
        "mcap>=1.1",
        "numpy>=1.21",
        "onnxruntime>=1.16",
        "opencv-python-headless>=4.5",
        "pyyaml",
        "rosbags>=0.11",
        "tqdm>=4.57",
        "threadpoolctl>=3.1",
        "zstandard>=0.18",
    ],
    extras_require={
        "ros": [
            "aiohttp>=3.8",
            "psutil",
            "qrcode>=7.3",
            "ros-jazzy-diagnostic-msgs==5.3.6",
            "ros-jazzy-geometry-msgs==5.3.6",
            "ros-jazzy-rclpy==7.1.6",
            "ros-jazzy-rmw-fastrtps-cpp==8.4.3",
            "ros-jazzy-sensor-msgs==5.3.6",
            "ros-jazzy-std-srvs==5.3.6",
            "ros-jazzy-visualization-msgs==5.3.6",
        ],
        "gpu": GPU_REQUIREMENTS,
        "train": [*GPU_REQUIREMENTS, "huggingface_hub>=0.20", "onnx>=1.15"],
        "test": ["pytest>=7", "playwright"],
    },
    entry_points={"console_scripts": [f"drlis = {NAME}.cli:main"]},
    distclass=RosDistribution,
    cmdclass={"install": InstallRosFiles} if AMENT else {},
)
