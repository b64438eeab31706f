<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="Relay" guid="halolife-relay-1"
                     description="A chaotic map for benchmarks: one wrong input changes all later outputs">
  <CoSimulation modelIdentifier="Relay" canHandleVariableCommunicationStepSize="true"
                canNotUseMemoryManagementFunctions="true"/>
  <DefaultExperiment stopTime="1" stepSize="0.001"/>
  <ModelVariables>
    <ScalarVariable name="in" valueReference="0" causality="input"
                    description="From 0 to 1"><Real start="0"/></ScalarVariable>
    <ScalarVariable name="out" valueReference="1" causality="output" initial="exact"
                    description="From 0 to 1"><Real start="0.5"/></ScalarVariable>
    <ScalarVariable name="cost" valueReference="2" causality="parameter" variability="fixed"
                    description="Mean CPU seconds in a step, exponentially distributed"><Real start="0"/></ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs><Unknown index="2" dependencies=""/></Outputs>
  </ModelStructure>
</fmiModelDescription>
