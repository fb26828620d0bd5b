// cutplane as OpenCV's cv::StereoMatcher. Unlike the rest of the C++ layer, it needs OpenCV's calib3d
// headers, allocates its memory and throws cv::Exception.
//
//     auto matcher = cutplane::StereoMatcher::create(0, 64);   // was cv::StereoSGBM::create(0, 64, ...)
//     matcher->compute(left, right, disparity);
#ifndef CUTPLANE_OPENCV_HPP
#define CUTPLANE_OPENCV_HPP

#include <opencv2/calib3d.hpp>
#include <vector>

#include "stereo.hpp"

namespace cutplane {

// It is also a cv::StereoSGBM, so that code which tunes one compiles as it is.
class StereoMatcher : public cv::StereoSGBM {
  public:
    // Further arguments of cv::StereoSGBM::create may stay. They tune SGBM's own method, and are not used.
    template <class... Unused>
    static cv::Ptr<StereoMatcher> create(int minDisparity = 0, int numDisparities = 16, Unused...) {
        auto matcher = cv::makePtr<StereoMatcher>();
        matcher->setMinDisparity(minDisparity);
        matcher->setNumDisparities(numDisparities);
        return matcher;
    }

    // Takes images of 8 or 16 bits and 1, 3 or 4 channels. Like SGBM, it writes CV_16S disparities times 16,
    // with 16 * (minDisparity - 1) for no match. With CUTPLANE_STD it uses cv::getNumThreads() threads.
    void compute(cv::InputArray left, cv::InputArray right, cv::OutputArray disparity) override {
        const cv::Mat images[] = {left.getMat(), right.getMat()};
        if (images[0].size() != images[1].size()) CV_Error(cv::Error::StsUnmatchedSizes, "the images differ in size");
        if (images[0].type() != images[1].type()) CV_Error(cv::Error::StsUnmatchedFormats, "the images differ in type");
        if (images[0].depth() == CV_8U) match<uint8_t>(images, disparity);
        else if (images[0].depth() == CV_16U) match<uint16_t>(images, disparity);
        else CV_Error(cv::Error::StsUnsupportedFormat, "the images must be CV_8U or CV_16U");
    }

    // Every option. compute() fills in the size and the channels.
    StereoSpec &spec() { return spec_; }
    // The energy of the last frame, and its bound.
    const Report &report() const { return report_; }

    int getMinDisparity() const override { return spec_.min_disparity; }
    void setMinDisparity(int first) override { spec_.min_disparity = first; }
    int getNumDisparities() const override { return static_cast<int>(spec_.labels); }
    void setNumDisparities(int count) override { spec_.labels = static_cast<size_t>(count); }
    int getSpeckleWindowSize() const override { return static_cast<int>(spec_.speckle_size); }
    void setSpeckleWindowSize(int pixels) override { spec_.speckle_size = pixels > 0 ? static_cast<uint32_t>(pixels) : 0; }

    // These three are fixed, and their getters return the fixed values.
    int getBlockSize() const override { return 5; }
    void setBlockSize(int) override {}
    int getSpeckleRange() const override { return 1; }
    void setSpeckleRange(int) override {}
    int getDisp12MaxDiff() const override { return 1; }
    void setDisp12MaxDiff(int) override {}

    // These tune SGBM's own method, and have no effect.
    int getP1() const override { return 0; }
    void setP1(int) override {}
    int getP2() const override { return 0; }
    void setP2(int) override {}
    int getPreFilterCap() const override { return 0; }
    void setPreFilterCap(int) override {}
    int getUniquenessRatio() const override { return 0; }
    void setUniquenessRatio(int) override {}
    int getMode() const override { return MODE_SGBM; }
    void setMode(int) override {}

    void write(cv::FileStorage &storage) const override {
        storage << "name" << getDefaultName() << "minDisparity" << getMinDisparity();
        storage << "numDisparities" << getNumDisparities() << "speckleWindowSize" << getSpeckleWindowSize();
    }

    void read(const cv::FileNode &node) override {
        setMinDisparity(node["minDisparity"]);
        setNumDisparities(node["numDisparities"]);
        setSpeckleWindowSize(node["speckleWindowSize"]);
    }

    cv::String getDefaultName() const override { return "StereoMatcher.cutplane"; }

  private:
    static void check(const Error &error) {
        if (error) CV_Error(cv::Error::StsBadArg, error.message);
    }

    template <class Sample> void match(const cv::Mat (&images)[2], cv::OutputArray disparity) {
        spec_.width = static_cast<size_t>(images[0].cols), spec_.height = static_cast<size_t>(images[0].rows);
        spec_.channels = static_cast<size_t>(images[0].channels());
        size_t bytes = 0;
        check(Stereo<Sample>::bytes(spec_, bytes));
        memory_.resize(bytes);
        Stereo<Sample> stereo;
        check(stereo.init(spec_, memory_));

        disparity.create(images[0].size(), CV_16S);
        cv::Mat sixteenths = disparity.getMat();
        StereoOutputs outputs;
        outputs.fixed_point = sixteenths;
        Budget budget;
        budget.threads = static_cast<size_t>(std::max(cv::getNumThreads(), 1));
        report_ = stereo.solve(images[0], images[1], outputs, budget);
        check(report_.error);
    }

    StereoSpec spec_;
    Report report_;
    std::vector<uint8_t> memory_;
};

} // namespace cutplane

#endif
