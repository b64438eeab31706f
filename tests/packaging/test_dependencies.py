"""The build refuses dependencies that are too old, and no library can change the hashes later."""

import pytest

from harness import ROOT, execute, result


def refusal_to_set_up(tmp_path, env):
    return execute(["meson", "setup", tmp_path / "build", ROOT], env=env, code=1).stdout


@pytest.mark.parametrize(
    ("package", "version"), [("libxxhash", "0.7.3"), ("libpng", "1.5.30"), ("jansson", "2.7")]
)
def test_an_old_package_is_refused(tmp_path, package, version):
    text = f"Name: {package}\nDescription: old\nVersion: {version}\n"
    (tmp_path / f"{package}.pc").write_text(text)
    said = refusal_to_set_up(tmp_path, {"PKG_CONFIG_PATH": str(tmp_path)})
    error = said[said.index("ERROR") :]
    assert package in error
    assert version in error


def test_an_old_xxhash_header_before_the_packages_own_is_refused(tmp_path):
    (tmp_path / "xxhash.h").write_text("#define XXH_VERSION_NUMBER (7 * 100 + 3)\n")
    assert "older than 0.8" in refusal_to_set_up(tmp_path, {"CPATH": str(tmp_path)})


@pytest.mark.quick
def test_another_xxhash_library_at_run_time_changes_no_digest(tmp_path):
    source, library = tmp_path / "other.c", tmp_path / "libxxhash.so.0"
    source.write_text(
        "long XXH3_64bits(void) { return 1; }\nlong XXH3_64bits_withSeed(void) { return 2; }\n"
    )
    execute(["cc", "-shared", "-fPIC", source, "-o", library])
    other = result(50, 50, 5, env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert other["digest"] == result(50, 50, 5)["digest"]
