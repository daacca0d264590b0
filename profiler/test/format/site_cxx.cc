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

    __attribute__((noinline)) int operator[](int) const
    {
        barrier(); // site: solver::Mesh::operator[]
        return calls + 2;
    }

    __attribute__((noinline)) operator double() const
    {
        barrier(); // site: solver::Mesh::operator double
        return calls;
    }

    template <typename Term> __attribute__((noinline)) int operator+(Term) const
    {
        barrier(); // site: solver::Mesh::operator+
        return calls + 3;
    }
};
} // namespace

template <int size> struct dirac_operator {
    __attribute__((noinline)) static int apply_operator(int)
    {
        barrier(); // site: solver::dirac_operator::apply_operator
        return calls + size;
    }
};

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
    mesh[1];
    static_cast<void>(static_cast<double>(mesh));
    mesh + 1;
    solver::dirac_operator<4>::apply_operator(1);
    solver::step();
}
