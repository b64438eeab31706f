<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="Tank" guid="halolife-tank-1"
                     description="Water that is heated, and loses heat to the room">
  <CoSimulation modelIdentifier="Tank" canHandleVariableCommunicationStepSize="true"
                canNotUseMemoryManagementFunctions="true"/>
  <DefaultExperiment stopTime="60" stepSize="0.1"/>
  <ModelVariables>
    <ScalarVariable name="power" valueReference="0" causality="input"
                    description="Of the heater, in W"><Real start="0"/></ScalarVariable>
    <ScalarVariable name="temperature" valueReference="1" causality="output" initial="exact"
                    description="In degrees Celsius"><Real start="20"/></ScalarVariable>
    <ScalarVariable name="volume" valueReference="2" causality="parameter" variability="fixed"
                    description="In litres"><Real start="1"/></ScalarVariable>
    <ScalarVariable name="loss" valueReference="3" causality="parameter" variability="fixed"
                    description="In W/K"><Real start="5"/></ScalarVariable>
    <ScalarVariable name="ambient" valueReference="4" causality="parameter" variability="fixed"
                    description="In degrees Celsius"><Real start="20"/></ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs><Unknown index="2" dependencies=""/></Outputs>
  </ModelStructure>
</fmiModelDescription>
