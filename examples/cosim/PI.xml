<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="PI" instantiationToken="halolife-pi-1"
                     description="A PI controller for a heater">
  <CoSimulation modelIdentifier="PI" canHandleVariableCommunicationStepSize="true"/>
  <DefaultExperiment stopTime="60" stepSize="0.1"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent"/>
    <Float64 name="measured" valueReference="1" causality="input" start="0"/>
    <Float64 name="power" valueReference="2" causality="output" description="In W"/>
    <Boolean name="saturated" valueReference="3" causality="output"/>
    <Float64 name="setpoint" valueReference="4" causality="parameter" variability="fixed" start="60"/>
    <Float64 name="gain" valueReference="5" causality="parameter" variability="fixed" start="400"
             description="In W/K"/>
    <Float64 name="integral_time" valueReference="6" causality="parameter" variability="fixed"
             start="4" description="In s"/>
    <Float64 name="limit" valueReference="7" causality="parameter" variability="fixed" start="2000"
             description="In W"/>
    <Float64 name="integral" valueReference="8" initial="exact" start="0" description="In W"/>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="2" dependencies=""/>
    <Output valueReference="3" dependencies=""/>
    <InitialUnknown valueReference="2" dependencies="1 4 5 7 8"/>
    <InitialUnknown valueReference="3" dependencies="1 4 5 7 8"/>
  </ModelStructure>
</fmiModelDescription>
