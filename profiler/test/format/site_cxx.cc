// Each call is followed by the name that the report has to give it.
extern "C" void barrier();

static volatile int calls;

namespace MPI
{
struct Comm {
    __attribute__((always_inline)) void Barrier() const
    {
        barrier();
        calls = 1;
    }
};
} // namespace MPI

namespace solver
{
namespace
{
template <typename Cell> struct Mesh {
    template <typename Result> __attribute__((noinline)) Result exchange(const Cell *) const
    {
        MPI::Comm().Barrier(); // site: solver::Mesh::exchange
        return calls;
    }

    __attribute__((noinline)) int operator()(int) const
    {
        barrier(); // site: solver::Mesh::operator()
        return calls;
    }

    __attribute__((noinline)) int operator<<(int) const
    {
        barrier(); // site: solver::Mesh::operator<<
        return calls + 1;
    }
};
} // namespace

__attribute__((always_inline)) inline void step()
{
    barrier(); // site: solver::step
    calls = 0;
}
} // namespace solver

int main()
{
    const solver::Mesh<MPI::Comm> mesh;

    mesh.exchange<long>(nullptr);
    mesh(1);
    mesh << 1;
    solver::step();
}
