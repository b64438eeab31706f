<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 32 nodes of 32 cores on a non-blocking fabric: 100 Gbit/s and 1.5 us from node to node. SMPI's
     corrections for TCP are switched off.
     A core is as fast as the one that runs the simulation, since speed equals smpi/host-speed. -->
<platform version="4.1">
  <config>
    <prop id="smpi/host-speed" value="1Gf"/>
    <!-- By default a failed MPI_Test costs 100 us, and collectives go through one rank. -->
    <prop id="smpi/test" value="0"/>
    <prop id="smpi/allreduce" value="rdb"/>
    <prop id="smpi/barrier" value="ompi_bruck"/>
    <prop id="smpi/gather" value="ompi_binomial"/>
    <prop id="smpi/bw-factor" value="0:1"/>
    <prop id="smpi/lat-factor" value="0:1"/>
  </config>
  <cluster id="fabric" prefix="node-" suffix="" radical="0-31" core="32" speed="1Gf"
           bw="100Gbps" lat="0.75us" sharing_policy="SPLITDUPLEX"
           loopback_bw="10GBps" loopback_lat="0.4us"/>
</platform>
