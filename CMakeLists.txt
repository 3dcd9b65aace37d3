cmake_minimum_required(VERSION 3.21)
project(drlis_tracker_ros)

option(DRLIS_WHEEL "Built by setup.py against the ROS wheels; pip installs the modules and the command itself" OFF)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(action_msgs REQUIRED)
find_package(std_msgs REQUIRED)

if(DRLIS_WHEEL)
  # The wheels export include folders of the machine that built them, and CMake stops at a missing one.
  get_directory_property(imported IMPORTED_TARGETS)
  list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
  foreach(target IN LISTS imported)
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(folders)
      list(FILTER folders EXCLUDE REGEX "^/opt/|^/tmp/build-env")
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
    endif()
  endforeach()
endif()

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Box.msg msg/FollowStatus.msg msg/Load.msg msg/People.msg msg/Person.msg msg/Preview.msg msg/Selection.msg
  msg/Target.msg msg/TrackingStatus.msg
  srv/DeleteTarget.srv srv/ListTargets.srv srv/Pick.srv srv/SaveTarget.srv
  action/FollowTarget.action
  DEPENDENCIES std_msgs)

install(DIRECTORY config examples launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
# One small executable for each node, so that `ros2 run` and launch files can find it.
foreach(node follower pick selector source tracker web)
  string(REPLACE tracker node command ${node})
  configure_file(scripts/node.in ${node}_node @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/${node}_node DESTINATION lib/${PROJECT_NAME})
endforeach()

if(NOT DRLIS_WHEEL)
  # rosidl has installed a Python package of this name, so ament_python_install_package would clash with it.
  # The modules go in beside the messages, in place of rosidl's empty __init__.py.
  ament_get_python_install_dir(python_dir)
  if(NOT AMENT_CMAKE_SYMLINK_INSTALL)  # With --symlink-install, the later link replaces the earlier one.
    install(CODE "file(REMOVE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${python_dir}/${PROJECT_NAME}/__init__.py\")")
  endif()
  install(DIRECTORY ${PROJECT_NAME} DESTINATION ${python_dir} PATTERN __pycache__ EXCLUDE)

  # The command keeps the environment that it was built in, so ONNX Runtime is found without activating that.
  if(DEFINED ENV{VIRTUAL_ENV})
    set(DRLIS_PYTHON "$ENV{VIRTUAL_ENV}/bin/python3")
  else()
    set(DRLIS_PYTHON "/usr/bin/env python3")
  endif()
  # --symlink-install links to this file instead of copying it, so it must be executable already.
  configure_file(scripts/drlis.in drlis @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/drlis DESTINATION bin)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
