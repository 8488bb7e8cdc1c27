from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.fakes.server"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def prefect_server():
    """One throwaway Prefect server for every test that calls a flow."""
    import crimecast.tasks  # noqa: F401, I001  turns telemetry off first
    from prefect.testing.utilities import prefect_test_harness

    from prefect.settings import get_current_settings

    with prefect_test_harness(server_startup_timeout=180), pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_API_URL", get_current_settings().api.url)  # for commands
        yield
