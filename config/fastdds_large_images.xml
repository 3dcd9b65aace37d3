<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS's default shared-memory segment (512 kB) is smaller than one camera image, so best-effort images are lost
  and reliable ones come late. Set this for the process that PUBLISHES the images, before it starts:

    export FASTRTPS_DEFAULT_PROFILES_FILE=/path/to/this/file

  Fast DDS 3 (Kilted and later) calls the variable FASTDDS_DEFAULT_PROFILES_FILE.
  Each process that uses the profile takes 32 MB of /dev/shm, of which Docker gives 64 MB by default.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <!-- Drops what a slow link cannot carry. Otherwise a viewer on that link would stall the process. -->
      <non_blocking_send>true</non_blocking_send>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
