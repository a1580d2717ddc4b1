import io
import json
import pickle
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from model_cases import MODELS, assert_same_fit, case, fit, rows, scores
from scipy import stats
from sklearn.exceptions import NotFittedError

import dimmix as dm
from dimmix.storage import container, load

STORED = Path(__file__).parent / "stored" / "version-1"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "model.dimmix"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, contents, compression=zipfile.ZIP_STORED):
    """With sound checksums, as another program's faulty writer would."""
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_or_unpickled_model_is_the_original(name, file):
    model, data = case(name, n_draws=300)
    model.fit(**data).save(file)
    loaded = load(str(file))
    for copy in (loaded, pickle.loads(pickle.dumps(model)), pickle.loads(pickle.dumps(loaded))):
        assert_same_fit(model, copy)
        assert np.array_equal(scores(copy), scores(model))
        copy.save(file.with_name("again"))
        assert file.with_name("again").read_bytes() == file.read_bytes()
    assert_same_fit(model, loaded.fit(**data))


@pytest.mark.parametrize("name", MODELS)
def test_files_of_version_1_open(name):
    expected = json.loads((STORED / "expected.json").read_text())[name]
    model = load(STORED / f"{name}.dimmix")
    assert model.posterior_.trace["log_joint"].tolist() == expected["log_joint"]
    assert model.weights_ == pytest.approx(expected["weights"])
    assert scores(model).sum() == pytest.approx(expected["score"], rel=1e-4)
    assert "6 draws" in model.summary()


def test_a_checkpoint_of_version_1_goes_on(file):
    shutil.copy(STORED / "checkpoint.dimmix", file)
    before = load(file).posterior_.trace["log_joint"]
    after = fit("MFM", n_draws=20, checkpoint=file).posterior_.trace["log_joint"]
    assert after.shape == (2, 20)
    assert np.array_equal(after[:, :6], before)


@pytest.mark.parametrize(
    "parameters",
    [
        {
            "prior": stats.rv_discrete(values=([1, 2, 5], [0.2, 0.5, 0.3])),
            "random_state": 2**64 - 1,
        },
        {"gamma": stats.gamma(2), "dynamic": np.True_, "n_chains": np.int64(1)},
        {
            "family": dm.Gaussian(np.eye(3), mean=(0, 1, 2)),
            "random_state": np.random.RandomState(1),
        },
    ],
)
def test_parameters_come_back(parameters, file):
    model = fit("MFM", **parameters)
    model.save(file)
    assert_same_fit(model, load(file).fit(rows()))


def test_what_is_saved_is_the_fit_and_not_later_settings(file):
    model = fit("DPM")
    summary = model.summary()
    model.set_params(alpha=50.0, family__covariance="full").save(file)
    assert load(file).summary() == summary
    assert load(file).family.covariance == "diag"


leaves = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.slices(9)
    | st.sets(st.integers(0, 7))
    | hnp.arrays(
        hnp.scalar_dtypes().map(lambda t: t.newbyteorder("=")), hnp.array_shapes(min_side=0)
    )
    | st.lists(st.text()).map(lambda words: np.array(words, dtype=object))
)
trees = st.recursive(
    leaves,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(trees)
def test_any_facts_come_back(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "facts"
    container.write(path, {"value": value})
    assert repr(container.read(path)["value"]) == repr(value)


def test_what_cannot_be_saved_says_why(file, tmp_path):
    class Mine(dm.MFM):
        pass

    with pytest.raises(NotFittedError):
        dm.MFM().save(file)
    with pytest.raises(TypeError, match="Mine is not one"):
        Mine(n_draws=4).fit(rows()).save(file)
    model = fit("MFM")
    with pytest.raises(FileNotFoundError, match=r"cannot write .*absent"):
        model.save(tmp_path / "absent" / "model")
    with pytest.raises(OSError, match="folder"):
        model.save(tmp_path)
    with pytest.raises(ValueError, match="path of a file"):
        model.save(3)
    assert not list(tmp_path.iterdir())


def test_saving_keeps_a_link_and_the_files_permissions(file):
    file.touch(mode=0o600)
    (link := file.with_name("link")).symlink_to(file)
    fit("MFM").save(link)
    assert link.is_symlink()
    assert file.stat().st_mode & 0o777 == 0o600
    assert isinstance(load(file), dm.MFM)


def test_other_files_are_refused(file):
    with pytest.raises(FileNotFoundError):
        load(file)
    for content, cause in [(b"", "is empty"), (pickle.dumps(fit("MFM")), "not a dimmix file")]:
        file.write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            load(file)
    rewrite(file, {"x.npy": npy(1)})
    with pytest.raises(ValueError, match="not a dimmix file"):
        load(file)
    rewrite(file, members(STORED / "MFM.dimmix"), zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match="compressed"):
        load(file)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version 2 of the format"),
        ('"MFM"', '"load"', "no model or family called 'load'"),
        ('"MFM"', '"os.system"', "no model or family called"),
        ('"MFM"', '"Gaussian"', "damaged"),
        ('"poisson"', '"describe"', "no distribution"),
        ('"schema": {"schema"', '"schema": {"pickle"', "unknown kind 'pickle'"),
        ('"n_features_in_"', '"predict"', "inputs"),
        ('"progress"', '"checkpoint"', "parameters"),
        ('"n_chains": 2', '"n_chains": 3', "records"),
    ],
)
def test_the_document_is_checked(file, old, new, cause):
    contents = members(STORED / "MFM.dimmix")
    document = contents["dimmix.json"].decode()
    assert old in document
    rewrite(file, contents | {"dimmix.json": document.replace(old, new)})
    with pytest.raises(ValueError, match=cause):
        load(file)


def test_a_pickle_among_the_arrays_is_not_run(file, tmp_path):
    class Tripwire:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    rewrite(file, members(STORED / "MFM.dimmix") | {"0.npy": npy(np.array([Tripwire()]))})
    with pytest.raises(ValueError, match="damaged"):
        load(file)
    assert not (tmp_path / "ran").exists()


def test_a_cut_or_a_changed_byte_is_noticed_unless_it_is_harmless(file):
    original = (STORED / "MFM.dimmix").read_bytes()
    model, noticed = load(STORED / "MFM.dimmix"), 0
    places = range(0, len(original), len(original) // 200)
    for place in places:
        file.write_bytes(original[:place])
        with pytest.raises(ValueError, match=r"model\.dimmix"):
            load(file)
        file.write_bytes(original[:place] + bytes([original[place] ^ 4]) + original[place + 1 :])
        try:
            assert_same_fit(model, load(file))
        except ValueError as error:
            noticed += str(file) in str(error)
    assert noticed > 0.8 * len(places)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", MODELS)
def test_arrays_that_do_not_fit_together_never_crash(name, file):
    contents = members(STORED / f"{name}.dimmix")
    n_opened = n_files = 0
    for member in list(contents)[1:-10]:
        array = np.load(io.BytesIO(contents[member]))
        changes = [array[:-1]]
        if array.dtype.kind in "iuf":
            changes += [array + 100, -array.astype(int) - 1]
        for changed in changes:
            rewrite(file, contents | {member: npy(changed)})
            n_files += 1
            with suppress(ValueError, IndexError):
                scores(load(file))
                n_opened += 1
    assert n_opened < 0.6 * n_files
