#include <sys/resource.h>

#include <csignal>
#include <ranges>

#include "engine/registry.hpp"
#include "model/trainer_state.hpp"
#include "support.hpp"

namespace rosenblatt {
namespace {

using testing::HasSubstr;

Model fit_small_model(Algorithm algorithm = Algorithm::averaged) {
  return fit(
      read_text("size,colour,note,y\n1,red,a b c d e,p\n2,blue,f g h i j,q\n?,red,a g c i k,r\n"),
      {algorithm});
}

TEST(ModelFile, OpensWhole) {
  for (const Algorithm algorithm : list_algorithms()) {
    const Model model = fit_small_model(algorithm);
    const Model loaded = deserialize(serialize(model));
    EXPECT_TRUE(loaded.options == model.options && loaded.coef == model.coef &&
                loaded.runs == model.runs &&
                *serialize_state(loaded.shared_state) == *serialize_state(model.shared_state) &&
                loaded.logit_scale == model.logit_scale);
    for (const auto& [actual, expected] : std::views::zip(loaded.states, model.states)) {
      EXPECT_EQ(*serialize_state(actual), *serialize_state(expected));
    }
    const Table row = make_table(input_schema(loaded), {{"", "RED", "a b z"}});
    EXPECT_EQ(decision_function(loaded, row).values, decision_function(model, row).values);
  }
}

TEST(ModelFile, ALinearModelPredictsWithoutItsResumeState) {
  const Sample data(200, 300, 3);
  const Model model = fit(data.x(), data.y);
  Model stripped = model;
  drop_resume_state(stripped);
  EXPECT_LT(serialize(stripped).size(), serialize(model).size() / 3);
  const Model loaded = deserialize(serialize(stripped));
  EXPECT_EQ(decision_function(loaded, data.x()).values, decision_function(model, data.x()).values);
  // A stream would change the scale of the features under the weights.
  EXPECT_THAT(capture_error_message([&] { partial_fit(loaded, data.x(), data.y); }),
              HasSubstr("needed to resume"));
}

TEST(ModelFile, StoresUnsignedIntegersAsVarints) {
  const Sample data(2, 4000);
  Model model = fit(data.x(), data.y, Algorithm::perceptron);
  auto& coef = std::get<std::vector<double>>(model.coef);
  for (std::size_t j = 0; j < coef.size(); ++j) {
    coef[j] = std::ldexp(1, static_cast<int>(j % 33)) - 1;
  }
  EXPECT_LT(serialize(model).size(), 4 * coef.size());
  for (const double last : {0x1p32 - 1, 0x1p32, 0.5, -1.0}) {
    coef.back() = last;
    EXPECT_EQ(deserialize(serialize(model)).coef, model.coef);
  }
}

TEST(ModelFile, PacksArraysThatAreMostlyZero) {
  const OwnedMatrix x{{1, -1}, {7, 99'999}, {0, 1, 2}, 100'001};
  const Model model = fit(x, encode_labels(std::vector{0, 1}), Algorithm::perceptron);
  EXPECT_LT(serialize(model).size(), 20'000);
  EXPECT_EQ(deserialize(serialize(model)).coef, model.coef);
}

TEST(ModelFile, TheChecksumHoldsWhereverItsPartsEnd) {
  for (std::size_t size = 1; size <= 1100; ++size) {
    const Sample data(2, size);
    Model model = fit(data.x(), data.y, Algorithm::perceptron);
    model.annotations["padding"] = std::string(size * 37 % 257, ' ');
    EXPECT_EQ(deserialize(serialize(model)).coef, model.coef);
  }
}

TEST(ModelFile, RefusesAnyCutOrChangedByte) {
  const std::string bytes = serialize(fit_small_model());
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    EXPECT_THROW(deserialize(bytes.substr(0, index)), DataError);
    std::string changed = bytes;
    changed[index] ^= 1;
    EXPECT_THROW(deserialize(changed), DataError);
  }
  std::string newer = bytes;
  newer[8] = 3;
  EXPECT_THAT(capture_error_message([&] { deserialize(newer); }), HasSubstr("newer release"));
  EXPECT_THAT(capture_error_message([&] { load("/dev/zero"); }),
              HasSubstr("not a Rosenblatt model"));
}

TEST(ModelFile, ALargeOneIsCheckedThoughItIsReadInParts) {
  const Sample data(2, 1'700'000);
  const Model model = fit(data.x(), data.y, Algorithm::perceptron);
  std::string bytes = serialize(model);
  EXPECT_TRUE(load(TemporaryFile(bytes).path).coef == model.coef);
  for (const std::size_t index :
       {std::size_t{30}, bytes.size() / 2}) {  // the metadata, and a weight
    bytes[index] ^= 1;
    EXPECT_THAT(capture_error_message([&] { load(TemporaryFile(bytes).path); }),
                HasSubstr("checksum"));
    bytes[index] ^= 1;
  }
}

TEST(ModelFile, AFailedWriteLeavesTheOldFile) {
  const TemporaryFile file;
  save(fit_small_model(Algorithm::classic), file.path);
  const Model larger = fit_small_model();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string error = capture_error_message<FileError>([&] { save(larger, file.path); });
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(error, HasSubstr("cannot write"));
  EXPECT_EQ(load(file.path).options.algorithm, Algorithm::classic);
}

TEST(ModelFile, KeepsLinksAndPermissions) {
  namespace fs = std::filesystem;
  const TemporaryFile target;
  const TemporaryFile link;
  fs::remove(link.path);
  fs::create_symlink(target.path, link.path);
  save(fit_small_model(), link.path);
  EXPECT_TRUE(fs::is_symlink(link.path));
  EXPECT_EQ(fs::status(target.path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(load(target.path).classes.size(), 3);
}

}  // namespace
}  // namespace rosenblatt
