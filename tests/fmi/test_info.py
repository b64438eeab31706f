"""halolife info MODEL.fmu, and through it what is read from a description."""

import platform
import re

import pytest

from fmus import pack
from harness import halolife, refusal, result

pytestmark = pytest.mark.quick

XML = "modelDescription.xml"
FOLDER = f"{platform.machine()}-linux"
LIBRARY = {f"binaries/{FOLDER}/m.so": "never loaded"}
ITEMS = '<Item name="closed" value="2"/><Item name="open" value="-1"/>'
KELVIN = 'unit="K" min="0" max="500" relativeQuantity="true"'
TANK = f"""<fmiModelDescription fmiVersion="2.0" modelName="Tank" guid="g" generationTool="Pen 1">
<CoSimulation modelIdentifier="m" canHandleVariableCommunicationStepSize="false"/>
<ModelExchange modelIdentifier="m"/>
<UnitDefinitions><Unit name="K"><BaseUnit K="1"/></Unit></UnitDefinitions>
<TypeDefinitions><SimpleType name="Rise"><Real {KELVIN}/></SimpleType>
<SimpleType name="Mode"><Enumeration>{ITEMS}</Enumeration></SimpleType></TypeDefinitions>
<DefaultExperiment startTime="1" stopTime="2.5" stepSize="0.1" tolerance="1e-6"/>
<ModelVariables>
<ScalarVariable name="rise" valueReference="0"><Real declaredType="Rise"/></ScalarVariable>
<ScalarVariable name="k" valueReference="1" causality="parameter" variability="tunable">
<Real start="0.30000000000000004" min="0"/></ScalarVariable>
<ScalarVariable name="T" valueReference="2" causality="output" description="Of the water">
<Real declaredType="Rise" unit="°C" max="100" relativeQuantity="false"/></ScalarVariable>
<ScalarVariable name="valve" valueReference="3" causality="input">
<Enumeration declaredType="Mode" start="2"/></ScalarVariable>
</ModelVariables></fmiModelDescription>"""


def fmi3(variables="", head='<CoSimulation modelIdentifier="m"/>'):
    return (
        f'<fmiModelDescription fmiVersion="3.0" instantiationToken="t">{head}'
        f"<ModelVariables>{variables}</ModelVariables></fmiModelDescription>"
    )


@pytest.fixture
def fmu(tmp_path):
    return lambda xml, files=LIBRARY: pack(tmp_path / "m.fmu", {XML: xml} | files)


def described(path):
    return result("info", path, variant="asan")


def fields(info, *keys):
    return {entry["name"]: [entry[key] for key in keys] for entry in info["variables"]}


def test_the_table_is_printed_once(fmu):
    assert halolife("info", fmu(TANK), ranks=2).stdout.splitlines() == [
        "model        Tank",
        "FMI          2.0",
        "exporter     Pen 1",
        "kinds        co-simulation, model exchange",
        f"platforms    {FOLDER}",
        "experiment   start 1 s, stop 2.5 s, step 0.1 s, tolerance 1e-06",
        "steps        may not vary",
        "",
        "name   causality  variability  type         start                "
        "unit          range     description",
        "valve  input      discrete     Enumeration  2                    "
        "                        (-1 = open, 2 = closed)",
        "T      output     continuous   Real                              "
        "°C            0 to 100  Of the water",
        "k      parameter  tunable      Real         0.30000000000000004                >= 0",
        "rise   local      continuous   Real                              K (relative)  0 to 500",
    ]


def test_a_variable_takes_from_its_type_what_it_lacks(fmu):
    info = described(fmu(TANK))
    assert fields(info, "start", "unit", "relative", "min", "max", "enumeration") == {
        "rise": [None, "K", True, 0, 500, None],
        "k": [0.1 + 0.2, None, False, 0, None, None],
        "T": [None, "°C", False, 0, 100, None],
        "valve": [2, None, False, None, None, "Mode"],
    }
    assert info["enumerations"] == {
        "Mode": [{"name": "open", "value": -1}, {"name": "closed", "value": 2}]
    }
    assert info["experiment"] == {"start": 1, "stop": 2.5, "step": 0.1, "tolerance": 1e-6}
    assert (info["fixed_step"], info["variable_steps"], info["refusal"]) == (None, False, None)


def test_fmi_3(fmu):
    head = f"""<CoSimulation modelIdentifier="m" fixedInternalStepSize="0.002"
        canHandleVariableCommunicationStepSize="1"/><TypeDefinitions>
        <Float32Type name="Rise" {KELVIN}/><EnumerationType name="Mode">{ITEMS}</EnumerationType>
        </TypeDefinitions>"""
    variables = """<UInt64 name="n" valueReference="7" causality="structuralParameter" start="2"/>
        <Float32 name="a" valueReference="1" declaredType="Rise" start=" 1 .5 -INF +4e1">
        <Dimension valueReference="7"/><Dimension start="2"/><Alias name="b"/></Float32>
        <UInt64 name="big" valueReference="2" start="18446744073709551615"/>
        <Boolean name="on" valueReference="3" start="true 0"><Dimension start="2"/></Boolean>
        <String name="s" valueReference="4"><Start value="a &quot;b"/></String>
        <Enumeration name="e" valueReference="5" declaredType="Mode"/>"""
    path = fmu(fmi3(variables, head))
    info = described(path)
    array = ["continuous", [2, 2], [1, 0.5, "-inf", 40], "K", None]
    assert fields(info, "alias_of", "variability", "shape", "start", "unit", "enumeration") == {
        "n": [None, "fixed", [], 2, None, None],
        "a": [None, *array],
        "b": ["a", *array],
        "big": [None, "discrete", [], 2**64 - 1, None, None],
        "on": [None, "discrete", [2], [True, False], None, None],
        "s": [None, "discrete", [], 'a "b', None, None],
        "e": [None, "discrete", [], None, None, "Mode"],
    }
    assert (info["fixed_step"], info["variable_steps"]) == (0.002, True)
    assert re.search(r"\nb +local +continuous +Float32\[2,2\] .* alias of a\n", shown(path))


def shown(path, *options):
    return halolife("info", path, *options, variant="asan").stdout


def test_senseless_attributes_count_as_absent(fmu):
    head = """<CoSimulation modelIdentifier="m" fixedInternalStepSize="-1"
        canHandleVariableCommunicationStepSize="yes"/>
        <DefaultExperiment startTime="1,5" stopTime="0" stepSize="0" tolerance="NaN"/>
        <UnitDefinitions><Unit><BaseUnit/></Unit></UnitDefinitions><TypeDefinitions>
        <EnumerationType><Item name="a" value="1"/></EnumerationType>
        <EnumerationType name="E"><Item name="a" value="x"/><Item value="1"/></EnumerationType>
        </TypeDefinitions>"""
    variables = """<Float64 name="a" valueReference="1" min="" max="INF" start="x" unit=""/>
        <Int8 name="b" valueReference="2" min="2" max="1" start="" declaredType="lost"/>
        <Enumeration name="c" valueReference="3" declaredType="E"/>"""
    info = described(fmu(fmi3(variables, head)))
    assert set(info["experiment"].values()) == {None}
    assert [info[key] for key in ("name", "fixed_step", "variable_steps", "refusal")] == [None] * 4
    absent = fields(info, "min", "max", "start", "unit", "enumeration")
    assert absent == {name: [None] * 5 for name in "abc"}


CLOCK = '<Clock name="c" valueReference="1" intervalVariability="triggered"/>'


@pytest.mark.parametrize(
    ("xml", "files", "words"),
    [
        (fmi3(head='<ModelExchange modelIdentifier="m"/>'), LIBRARY, "for model exchange only"),
        (fmi3(CLOCK, "<ScheduledExecution/>"), LIBRARY, "for scheduled execution only"),
        (fmi3(head=""), LIBRARY, "has no <CoSimulation>"),
        (fmi3(CLOCK), LIBRARY, "has clocks"),
        (TANK, {"binaries/win64/m.dll": "", "binaries/linux64/": ""}, "it has win64, but not"),
        (TANK, {"binaries\\win64\\m.dll": ""}, "has a backslash"),
        (TANK, {"sources/m.c": ""}, "has only source code"),
        (TANK, {}, "it has no binaries"),
        (TANK, {f"binaries/{FOLDER}/n.so": ""}, f"it has binaries/{FOLDER}/n.so, but not m.so"),
    ],
    ids=range(9),
)
def test_it_says_why_cosim_refuses(fmu, folder, xml, files, words):
    path = fmu(xml, files)
    reason = described(path)["refusal"]
    assert words in reason
    assert f"\ncan't run    {reason}\n" in shown(path)
    folder.write([{"name": "a", "fmu": path.name, "step": "10ms"}])
    assert reason.removeprefix(f"{path.parent}/") in folder.refusal()


def test_what_can_not_be_described(fmu):
    assert "is for FMI 1.0" in refusal("info", fmu(TANK.replace('"2.0"', '"1.0"')), ranks=2)
    path = fmu(TANK[:-5])
    assert f"{XML}:16: unclosed token" in refusal("info", path, "--json")
    path.write_bytes(path.read_bytes()[:100])
    assert "is damaged, or not an FMU" in refusal("info", path)


def test_control_characters_reach_no_terminal(fmu):
    xml = re.sub("Tank|water|valve|open|°C|Pen", r"\g<0>&#x9b;2J&#13;&#x7f;", TANK)
    path = fmu(xml, {"binaries/\x1b[2J/m.dll": ""})
    printed = shown(path) + shown(path, "--json")
    assert described(path)["name"] == "Tank\x9b2J\r\x7f"
    printed += refusal("info", fmu(TANK.replace('"2.0"', '"&#x9b;2J"')))
    assert printed.replace("\n", "").isprintable()


def test_long_texts_are_cut_between_characters(fmu):
    text = "é" * 5000
    path = fmu(TANK.replace("Of the water", text).replace("closed", text))
    assert shown(path).count("é...\n") == 2
    assert fields(described(path), "description")["T"] == [text]
