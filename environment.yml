name: scaling-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Binder reads the Python version only in this form.
  - python=3.12
  - pip
  - beautifulsoup4>=4.15,<4.16
  - contourpy>=1.3,<1.5
  - ipython>=9.17,<9.20
  - ipywidgets>=8.1.9,<8.2
  - jinja2>=3.1.6,<3.2
  - joblib>=1.6,<1.7
  - jupyterlab>=4.6,<4.8
  - matplotlib-base>=3.11,<3.12
  - nbgrader>=0.9.5,<0.10
  - numpy>=2.4,<2.6
  - pandas>=3.0,<3.2
  - pillow>=12.3,<13.1
  - scikit-learn>=1.9,<1.10
  - scipy>=1.17,<1.19
  - tqdm>=4.70,<4.71
