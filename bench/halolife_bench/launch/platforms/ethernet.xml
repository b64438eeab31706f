<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- Six 4-core cloud machines on one switch: 8 Gbit/s and 50 us from node to node. SMPI's own
     model of MPI over TCP multiplies that latency by 2 to 12, depending on the message's size.
     A core is as fast as the one that runs the simulation, since speed equals smpi/host-speed. -->
<platform version="4.1">
  <config>
    <prop id="smpi/host-speed" value="1Gf"/>
    <!-- By default a failed MPI_Test costs 100 us, and collectives go through one rank. -->
    <prop id="smpi/test" value="0"/>
    <prop id="smpi/allreduce" value="rdb"/>
    <prop id="smpi/barrier" value="ompi_bruck"/>
    <prop id="smpi/gather" value="ompi_binomial"/>
  </config>
  <cluster id="ethernet" prefix="node-" suffix="" radical="0-5" core="4" speed="1Gf"
           bw="8Gbps" lat="25us" sharing_policy="SPLITDUPLEX"
           loopback_bw="5GBps" loopback_lat="0.5us"/>
</platform>
