from threadpoolctl import ThreadpoolController

from tsengine.models.threads import one_thread


def test_overlapping_callers_restore_the_threads_when_the_last_leaves():
    blas = ThreadpoolController().select(user_api="blas")

    def threads():
        return {library["num_threads"] for library in blas.info()}

    first, second = one_thread(), one_thread()
    with blas.limit(limits=2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
