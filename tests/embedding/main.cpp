#include <cstdlib>

void print_traces(const char* model, long n_columns);

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  print_traces(argv[1], std::strtol(argv[2], nullptr, 10));
}
